package git

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"
)

// Blobs reads files as git stores them, by their object IDs. It leaves out
// those of more than maxBytes, and those that a partial clone lacks.
func Blobs(ctx context.Context, dir string, ids []string, maxBytes int) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	for len(ids) > 0 {
		cmd := Command(ctx, dir, "cat-file", "--batch")
		cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
		out, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return nil, err
		}
		answered := readBatch(bufio.NewReader(out), maxBytes, blobs)
		_ = cmd.Wait() // git gives up at an object that it may not fetch, so go on after that object
		ids = ids[min(answered+1, len(ids)):]
	}
	return blobs, ctx.Err()
}

// readBatch reads the output of cat-file --batch to its end, and counts the answers in it.
func readBatch(r *bufio.Reader, maxBytes int, blobs map[string][]byte) (answered int) {
	for ; ; answered++ {
		header, err := r.ReadString('\n')
		if err != nil {
			return answered
		}
		fields := strings.Fields(header)
		if len(fields) != 3 { // "ID missing"
			continue
		}
		size, _ := strconv.Atoi(fields[2])
		if size > maxBytes {
			_, err = r.Discard(size + 1)
		} else {
			text := make([]byte, size+1)
			if _, err = io.ReadFull(r, text); err == nil {
				blobs[fields[0]] = text[:size]
			}
		}
		if err != nil {
			return answered
		}
	}
}
