package encryption

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/md5"  //nolint:gosec // The format prescribes it.
	"crypto/rc4"  //nolint:gosec // The format prescribes it.
	"crypto/sha1" //nolint:gosec // The format prescribes it.
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

// The stream of a workbook is a sequence of records, each with a type and a length ([MS-XLS]).
const (
	recordHeaderBytes = 4
	recordFilePass    = 0x002f
	recordBoundSheet  = 0x0085
	// rekeyBytes is how much of the stream one key encrypts.
	rekeyBytes = 1024
)

// plainRecords are never encrypted: BOF, FilePass, UsrExcl, FileLock, InterfaceHdr, RRDInfo and RRDHead.
var plainRecords = []uint16{0x0809, recordFilePass, 0x0194, 0x0195, 0x00e1, 0x0196, 0x0138}

// defaultPassword is "VelvetSweatshop" in UTF-16.
//
//nolint:gosec // It is public.
const defaultPassword = "V\x00e\x00l\x00v\x00e\x00t\x00S\x00w\x00e\x00a\x00t\x00s\x00h\x00o\x00p\x00"

// ErrLocked means that Unlock was given a file that it cannot decrypt.
var ErrLocked = errors.New("the default password does not open this workbook")

// keySchedule returns the RC4 key for a block of the stream.
type keySchedule func(block uint32) []byte

func workbookLock(stream io.Reader) Lock {
	head, err := readUpTo(stream, headBytes)
	filePass, encrypted := findFilePass(head)
	switch {
	case err != nil:
		return Unknown
	case !encrypted:
		return None
	case defaultKeys(filePass) == nil:
		return Secret
	}
	return DefaultPassword
}

// findFilePass returns the record that describes the cipher, which is among the first.
func findFilePass(head []byte) (body []byte, found bool) {
	for len(head) >= recordHeaderBytes {
		end := min(recordHeaderBytes+int(binary.LittleEndian.Uint16(head[2:])), len(head))
		if binary.LittleEndian.Uint16(head) == recordFilePass {
			return head[recordHeaderBytes:end], true
		}
		head = head[end:]
	}
	return nil, false
}

// defaultKeys returns the keys of the default password, or nil unless they pass the verifier in a FilePass record.
// The two ciphers are "RC4" and "RC4 CryptoAPI" of [MS-OFFCRYPTO].
//
//nolint:gosec // The format prescribes MD5 and SHA-1.
func defaultKeys(filePass []byte) keySchedule {
	const saltBytes, verifierBytes, shortKeyBytes = 16, 16, 5
	numbered := binary.LittleEndian.AppendUint32

	if rest, ok := bytes.CutPrefix(filePass, []byte{1, 0, 1, 0, 1, 0}); ok {
		if len(rest) < saltBytes+verifierBytes+md5.Size {
			return nil
		}
		password := md5.Sum([]byte(defaultPassword))
		base := md5.Sum(bytes.Repeat(slices.Concat(password[:shortKeyBytes], rest[:saltBytes]), 16))
		keys := func(block uint32) []byte {
			key := md5.Sum(numbered(slices.Clone(base[:shortKeyBytes]), block))
			return key[:]
		}
		check := decrypt(keys(0), rest[saltBytes:][:verifierBytes+md5.Size])
		if md5.Sum(check[:verifierBytes]) != [md5.Size]byte(check[verifierBytes:]) {
			return nil
		}
		return keys
	}

	// The version and the flags precede the length of a header, and the length of the salt follows that header.
	const headerAt, keyBitsAt = 14, 14 + 16
	if len(filePass) < keyBitsAt+4 || filePass[0] != 1 {
		return nil
	}
	saltAt := headerAt + int64(binary.LittleEndian.Uint32(filePass[headerAt-4:])) + 4
	keyBytes := max(binary.LittleEndian.Uint32(filePass[keyBitsAt:])/8, shortKeyBytes)
	if saltAt+saltBytes+verifierBytes+4+sha1.Size > int64(len(filePass)) || keyBytes > 16 {
		return nil
	}
	rest := filePass[saltAt:]
	base := sha1.Sum(slices.Concat(rest[:saltBytes], []byte(defaultPassword)))
	keys := func(block uint32) []byte {
		key := sha1.Sum(numbered(base[:], block))
		if keyBytes == shortKeyBytes {
			// A key of 40 bits is filled up with zeros.
			clear(key[shortKeyBytes:])
			return key[:16]
		}
		return key[:keyBytes]
	}
	// The length of the digest stands between the verifier and the digest.
	verifier, digest := rest[saltBytes:][:verifierBytes], rest[saltBytes+verifierBytes+4:][:sha1.Size]
	check := decrypt(keys(0), slices.Concat(verifier, digest))
	if sha1.Sum(check[:verifierBytes]) != [sha1.Size]byte(check[verifierBytes:]) {
		return nil
	}
	return keys
}

func decrypt(key, data []byte) []byte {
	cipher, _ := rc4.NewCipher(key) //nolint:gosec // The format prescribes it. Every key has a valid length.
	plain := make([]byte, len(data))
	cipher.XORKeyStream(plain, data)
	return plain
}

// Copy is a copy of a file that may be overwritten.
type Copy interface {
	io.ReaderAt
	io.WriterAt
}

// Unlock decrypts in place a workbook of size bytes whose lock is DefaultPassword.
func Unlock(workbook Copy, size int64) error {
	// A stream has one position, so one of these reads while the other writes behind it.
	reading, readErr := streams(workbook)
	writing, writeErr := streams(workbook)
	if err := errors.Join(readErr, writeErr); err != nil {
		return err
	}
	in, out := reading["workbook"], writing["workbook"]
	// A stream that is longer than its file runs in a circle.
	if in == nil || in.Size > size {
		return ErrLocked
	}
	head := make([]byte, headBytes)
	n, _ := in.ReadAt(head, 0)
	filePass, _ := findFilePass(head[:n])
	keys := defaultKeys(filePass)
	if keys == nil {
		return ErrLocked
	}
	buffered := bufio.NewWriterSize(out, headBytes)
	return cmp.Or(decryptRecords(buffered, bufio.NewReaderSize(in, headBytes), keys), buffered.Flush())
}

// decryptRecords copies the stream of a workbook, and decrypts the records that follow FilePass.
func decryptRecords(out io.Writer, in *bufio.Reader, keys keySchedule) error {
	// The keystream also runs over the bytes that stay plain.
	var keystream []byte
	var nextBlock uint32
	var encrypted bool
	buffer := make([]byte, recordHeaderBytes+math.MaxUint16)
	for {
		header, err := in.Peek(recordHeaderBytes)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		kind := binary.LittleEndian.Uint16(header)
		n, err := io.ReadFull(in, buffer[:recordHeaderBytes+int(binary.LittleEndian.Uint16(header[2:]))])
		// The padding at the end can look like a record that is cut off.
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		record := buffer[:n]
		for ; len(keystream) < n; nextBlock++ {
			keystream = append(keystream, decrypt(keys(nextBlock), make([]byte, rekeyBytes))...)
		}
		for i := plainBytes(kind, n); encrypted && i < n; i++ {
			record[i] ^= keystream[i]
		}
		keystream = keystream[n:]
		if kind == recordFilePass {
			// As a record of no known type, it no longer says that the rest is encrypted.
			clear(record[:2])
			encrypted = true
		}
		if _, err := out.Write(record); err != nil {
			return err
		}
	}
}

// plainBytes returns how many bytes at the start of a record of that kind and length are not encrypted.
func plainBytes(kind uint16, length int) int {
	switch {
	case slices.Contains(plainRecords, kind):
		return length
	case kind == recordBoundSheet:
		// The offset of the sheet comes first.
		return recordHeaderBytes + 4
	}
	return recordHeaderBytes
}
