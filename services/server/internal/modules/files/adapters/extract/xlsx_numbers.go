package extract

import (
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	scratchSheet = "Sheet1"
	scratchCell  = "A1"
)

// numberFormats shows the numbers of a workbook as dates, amounts and percentages. excelize applies a format only
// to a cell, so each number passes through the one cell of a scratch workbook.
type numberFormats struct {
	scratch *excelize.File
	// formatOfStyle gives the id of the format for each style of the real workbook.
	formatOfStyle []int
	// codes has the formats that are not built in, by id.
	codes map[int]string
	// scratchStyles has the styles that were made so far, by the id of their format.
	scratchStyles map[int]int
}

// readNumberFormats reads the part with the styles, whose name is empty if the workbook has none.
func readNumberFormats(a *archive, part string) (*numberFormats, error) {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Styles  []format `xml:"cellXfs>xf"`
	}
	if part != "" {
		if err := a.unmarshal(part, &styles); err != nil {
			return nil, err
		}
	}
	n := &numberFormats{scratch: excelize.NewFile(), codes: localFormats(), scratchStyles: map[int]int{}}
	for _, f := range styles.Formats {
		n.codes[f.ID] = f.Code
	}
	for _, style := range styles.Styles {
		n.formatOfStyle = append(n.formatOfStyle, style.ID)
	}
	return n, nil
}

// localFormats returns ISO 8601 for the built-in dates and times whose look depends on the reader's country.
func localFormats() map[int]string {
	codes := map[int]string{14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm", 32: "hh:mm", 33: "hh:mm:ss"}
	for _, id := range []int{27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58} { // dates in East Asia
		codes[id] = codes[14]
	}
	return codes
}

// countFrom1904 selects the calendar of workbooks from old Macs.
func (n *numberFormats) countFrom1904() error {
	return n.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
}

// format returns a number as a cell of the given style shows it.
func (n *numberFormats) format(number string, style int) (string, error) {
	id := 0
	if style >= 0 && style < len(n.formatOfStyle) {
		id = n.formatOfStyle[style]
	}
	scratchStyle, err := n.scratchStyle(id)
	if err != nil {
		return "", err
	}
	if err := n.scratch.SetCellDefault(scratchSheet, scratchCell, number); err != nil {
		return "", err
	}
	if err := n.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, scratchStyle); err != nil {
		return "", err
	}
	shown, err := n.scratch.GetCellValue(scratchSheet, scratchCell)
	// Formats pad with spaces to align a column.
	return strings.TrimSpace(shown), err
}

func (n *numberFormats) scratchStyle(id int) (int, error) {
	if style, ok := n.scratchStyles[id]; ok {
		return style, nil
	}
	wanted := excelize.Style{NumFmt: id}
	if code := n.codes[id]; strings.EqualFold(code, "General") {
		// LibreOffice spells the default out. As a code, it would shorten an article number to 4.00638E+12.
		wanted = excelize.Style{}
	} else if code != "" {
		wanted = excelize.Style{CustomNumFmt: &code}
	}
	style, err := n.scratch.NewStyle(&wanted)
	n.scratchStyles[id] = style
	return style, err
}
