package picture

import (
	"slices"
	"strings"
)

var pngTextChunks = []string{"tEXt", "zTXt", "iTXt"}

// diagramKeywords are how the text chunks start from which a program opens a
// PNG again for editing. A zero byte ends a keyword. All other text goes,
// because programs put a location under any keyword that they like.
var diagramKeywords = []string{
	"mxfile\x00", "mxGraphModel\x00", // draw.io
	"application/vnd.excalidraw+json\x00", // Excalidraw
	"plantuml\x00",                        // PlantUML
	"workflow\x00",                        // ComfyUI
	"rdkitPKL", "SMILES", "MOL",           // RDKit, which appends its version
}

// atDiagram reports whether the next chunk of a PNG holds the source of a diagram.
func (s *stripper) atDiagram(name string, length int64) bool {
	const longestKeyword = 80
	// A file that ends earlier gives what it has.
	start, _ := s.in.Peek(chunkHeadBytes + int(min(length, longestKeyword)))
	return slices.Contains(pngTextChunks, name) && slices.ContainsFunc(diagramKeywords, func(keyword string) bool {
		return strings.HasPrefix(string(start[chunkHeadBytes:]), keyword)
	})
}
