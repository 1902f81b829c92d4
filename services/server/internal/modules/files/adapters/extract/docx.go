package extract

// readDOCX prints the body of a Word document, and then what stands around it.
func readDOCX(a *archive, w *writer) error {
	document, related, err := a.mainPart()
	if err != nil {
		return err
	}
	if err := readProse(a, w, document); err != nil {
		return err
	}
	return readAppendices(a, w, related,
		appendix{"diagramData", "Diagrams"},
		appendix{"footnotes", "Footnotes"},
		appendix{"endnotes", "Endnotes"},
		appendix{"comments", "Comments"},
		appendix{"header", "Headers"},
		appendix{"footer", "Footers"},
	)
}
