package extract

import (
	"encoding/xml"
	"fmt"
)

// readPPTX prints the slides in the order of the presentation, which need not be that of their parts' names.
func readPPTX(a *archive, w *writer) error {
	presentation, related, err := a.mainPart()
	if err != nil {
		return err
	}
	number := 0
	return a.walk(presentation, w, func(decoder *xml.Decoder, token xml.Token) error {
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "extLst": // It lists the slides again, by section.
			return decoder.Skip()
		case "sldId":
			number++
			return readSlide(a, w, related.target(element), number)
		}
		return nil
	})
}

func readSlide(a *archive, w *writer, slide string, number int) error {
	w.section(slideTitle(number))
	if err := readProse(a, w, slide); err != nil {
		return err
	}
	related, err := a.links(slide)
	if err != nil {
		return err
	}
	return readAppendices(a, w, related,
		appendix{"diagramData", slideTitle(number) + ", diagrams"},
		appendix{"notesSlide", slideTitle(number) + ", notes"},
		appendix{"comments", slideTitle(number) + ", comments"},
	)
}

func slideTitle(number int) string { return fmt.Sprint("Slide ", number) }
