package bert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/sextant/sextant/search/embed/internal/kernel"
)

// snapshotChecksum is the CRC-32C of the quantised model, which is the same on
// every processor. It is in the file's name, so it is also the format's version.
const snapshotChecksum uint32 = 0x693c893e

func snapshotPath(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("int8-%08x.bin", snapshotChecksum))
}

// storage returns every slice of weights but the words, which need no decoding.
func (m *Model) storage() []any {
	all := []any{m.wordRanges, m.positions, m.inputNorm.gain, m.inputNorm.bias}
	for _, l := range m.layers {
		for _, matrix := range []*kernel.Matrix{l.qkv, l.merge, l.expand, l.contract} {
			all = append(all, matrix.Storage()...)
		}
		all = append(all, l.attentionNorm.gain, l.attentionNorm.bias, l.outputNorm.gain, l.outputNorm.bias)
	}
	return all
}

// Save writes the quantised model to a folder, atomically, for Restore.
func (m *Model) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "int8-*.part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(m.words)
	for _, slice := range m.storage() {
		if err == nil {
			err = binary.Write(file, binary.LittleEndian, slice)
		}
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), snapshotPath(dir))
}

// Restore reads what Save wrote, which is much quicker than Load.
func Restore(dir string, kernels *kernel.Set) (*Model, error) {
	file, err := os.Open(snapshotPath(dir))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, sum := newModel(kernels), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	in := io.TeeReader(file, sum)
	_, err = io.ReadFull(in, m.words)
	buffer := make([]byte, innerWidth*Width) // the largest slice
	for _, slice := range m.storage() {
		raw := buffer[:binary.Size(slice)]
		if err == nil {
			_, err = io.ReadFull(in, raw)
		}
		if err == nil {
			_, err = binary.Decode(raw, binary.LittleEndian, slice)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", file.Name(), err)
	}
	if sum.Sum32() != snapshotChecksum {
		return nil, fmt.Errorf("%s has checksum 0x%08x, not 0x%08x", file.Name(), sum.Sum32(), snapshotChecksum)
	}
	return m, nil
}
