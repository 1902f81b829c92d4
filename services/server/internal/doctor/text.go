package doctor

import (
	"example.com/bothy/services/server/internal/modules/files/adapters/extract"
	"example.com/bothy/services/server/internal/platform/config"
)

// checkText looks for pdftotext, the one program that the extraction of text needs.
func checkText(settings config.FileText, p part) {
	if extract.New(settings).ReadsPDF() {
		p.okf("pdftotext is installed")
		return
	}
	p.warn("pdftotext is not on the PATH, so search and agents get no text from PDF files",
		"Run sudo apt-get install poppler-utils poppler-data, or brew install poppler. Bothy needs no restart.")
}
