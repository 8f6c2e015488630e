package checkout

import "os"

// stampOf follows links. It is zero for what is not a regular file.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{Size: info.Size(), Changed: max(info.ModTime().UnixNano(), 1)}
}
