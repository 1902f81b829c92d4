package encryption

import (
	"bytes"
	"encoding/binary"
)

// isLockedRAR reports whether the headers of a RAR archive, or one of the files that start in head, are encrypted.
// clamd can tell only with a library that Debian leaves out.
func isLockedRAR(head []byte) bool {
	if blocks, ok := bytes.CutPrefix(head, []byte("Rar!\x1a\x07\x00")); ok {
		return isLockedRAR4(blocks)
	}
	blocks, ok := bytes.CutPrefix(head, []byte("Rar!\x1a\x07\x01\x00"))
	return ok && isLockedRAR5(blocks)
}

func isLockedRAR4(blocks []byte) bool {
	const archiveBlock, fileBlock = 0x73, 0x74
	const headersEncrypted, fileEncrypted, hasData = 0x80, 0x04, 0x8000
	// A block starts with a checksum, its type, its flags, its length, and perhaps the length of its data.
	for len(blocks) >= 11 {
		kind, flags := blocks[2], binary.LittleEndian.Uint16(blocks[3:])
		if kind == archiveBlock && flags&headersEncrypted != 0 || kind == fileBlock && flags&fileEncrypted != 0 {
			return true
		}
		length := max(uint64(binary.LittleEndian.Uint16(blocks[5:])), 1)
		if flags&hasData != 0 {
			length += uint64(binary.LittleEndian.Uint32(blocks[7:]))
		}
		take(&blocks, length)
	}
	return false
}

func isLockedRAR5(blocks []byte) bool {
	const checksumBytes, fileBlock, encryptionBlock, encryptionRecord = 4, 2, 4, 1
	const hasRecords, hasData = 1, 2
	for len(blocks) > 0 {
		take(&blocks, checksumBytes)
		header := take(&blocks, number(&blocks))
		kind, flags := number(&header), number(&header)
		var records []byte
		if flags&hasRecords != 0 {
			// They stand at the end of the header.
			length := number(&header)
			records = header[uint64(len(header))-min(length, uint64(len(header))):]
		}
		if flags&hasData != 0 {
			take(&blocks, number(&header))
		}
		for kind == fileBlock && len(records) > 0 {
			if record := take(&records, number(&records)); number(&record) == encryptionRecord {
				return true
			}
		}
		if kind == encryptionBlock {
			return true
		}
	}
	return false
}

// take removes up to n bytes from the start of data, and returns them.
func take(data *[]byte, n uint64) []byte {
	taken := (*data)[:min(n, uint64(len(*data)))]
	*data = (*data)[len(taken):]
	return taken
}

// number removes a number of variable length from the start of data. A damaged one is zero, and ends data.
func number(data *[]byte) uint64 {
	value, length := binary.Uvarint(*data)
	if length <= 0 {
		length = len(*data)
	}
	*data = (*data)[length:]
	return value
}
