package gate

import "os"

// WriterGone always reports false. On Windows, a program learns that the writer is gone from the end of its input.
func WriterGone(*os.File) bool { return false }

// ReaderGone always reports false. On Windows, a program learns that the reader is gone when a write fails.
func ReaderGone(*os.File) bool { return false }
