package cli

import (
	"context"
	"fmt"

	"example.com/bothy/services/server/internal/doctor"
)

type doctorCommand struct{}

func (doctorCommand) Run(ctx context.Context, p *process) error {
	cfg, logger, err := p.load()
	if err != nil {
		return err
	}
	failed := 0
	doctor.Examine(ctx, cfg, logger, func(finding doctor.Finding) {
		fmt.Fprintf(p.Stdout, "%-4s  %-8s  %s\n", finding.Level, finding.Part, finding.Text)
		if finding.Fix != "" {
			fmt.Fprintf(p.Stdout, "%14s  %s\n", "fix", finding.Fix)
		}
		if finding.Level == doctor.Fail {
			failed++
		}
	})
	if failed > 0 {
		return fmt.Errorf("%d of the checks failed", failed)
	}
	return nil
}
