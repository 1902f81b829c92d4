package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/markdown"
	"example.com/bothy/services/server/internal/modules/automations/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging"
)

// namedInNotice is how many automations a notice lists. It counts the rest.
const namedInNotice = 10

// pauseNotice tells of automations of one sponsor in one channel that were paused together. It is a job, because a
// notice may have to open a conversation, whose lock comes before all others.
type pauseNotice struct {
	ID            ids.ID           `json:"id"`
	AutomationIDs []ids.ID         `json:"automation_ids"`
	Reason        api.PausedReason `json:"reason"`
}

func (pauseNotice) Kind() string { return "automations.tell_of_pause" }

func (s *Service) tellOfPause(ctx context.Context, job pauseNotice) error {
	// What has been resumed or deleted meanwhile needs no notice.
	paused, err := s.queries.StillPaused(ctx, sqlcgen.StillPausedParams{
		IDs: job.AutomationIDs, PausedReason: job.Reason,
	})
	if err != nil || len(paused) == 0 {
		return err
	}
	if ctx, err = s.Permissions.Pin(ctx); err != nil {
		return err
	}
	notice := messaging.Notice{ID: job.ID, AuthorID: cmp.Or(paused[0].PrincipalID, paused[0].AgentID)}
	if notice.PersonIDs, err = s.whoCanAct(ctx, paused[0]); err != nil {
		return err
	}
	if notice.Text, err = s.noticeText(ctx, paused); err != nil {
		return err
	}
	return s.Notices.Tell(ctx, notice)
}

// missNotice tells that the only time of a schedule has started no run.
type missNotice struct {
	ID         ids.ID `json:"id"`
	ScheduleID ids.ID `json:"schedule_id"`
}

func (missNotice) Kind() string { return "automations.tell_of_miss" }

// noteMiss has it told if the last outcome has used up a schedule without a run. Such a schedule has no later time that
// makes up for it, and never fails often enough to pause.
func (s *Schedules) noteMiss(ctx context.Context, sch *schedule) error {
	if sch.OnceAt.IsZero() || sch.LastOutcome.Result == api.ScheduleResultStarted {
		return nil
	}
	return s.Jobs.Insert(ctx, missNotice{ID: ids.New(), ScheduleID: sch.ID}, nil)
}

func (s *Service) tellOfMiss(ctx context.Context, job missNotice) error {
	a, err := s.queries.Automation(ctx, sqlcgen.AutomationParams{ID: job.ScheduleID, Kind: api.AutomationKindSchedule})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if ctx, err = s.Permissions.Pin(ctx); err != nil {
		return err
	}
	channel, err := s.Channels.Channel(ctx, a.ChannelID)
	if err != nil {
		return err
	}
	notice := messaging.Notice{ID: job.ID, AuthorID: a.AgentID, Text: markdown.Paragraphs(
		markdown.Text(
			fmt.Sprintf("The schedule %s in the channel %s did not start at its only time.", a.Name, channel.Name),
		),
		"See why, and run it now, in "+linkTo(a.ChannelID)+".",
	)}
	if notice.PersonIDs, err = s.whoCanAct(ctx, a); err != nil {
		return err
	}
	return s.Notices.Tell(ctx, notice)
}

// whoCanAct returns the sponsor of an automation, or the managers of its channel if it lacks one.
func (s *Service) whoCanAct(ctx context.Context, a automation) ([]ids.ID, error) {
	if a.PausedReason != api.PausedReasonSponsorLostRights {
		if may, err := s.maySponsor(ctx, a.SponsorID, a.ChannelID); err != nil || may {
			return []ids.ID{a.SponsorID}, err
		}
	}
	everyone, err := s.People.All(ctx)
	if err != nil {
		return nil, err
	}
	candidates := make([]ids.ID, len(everyone))
	for i := range everyone {
		candidates[i] = everyone[i].ID
	}
	manages, err := s.Rights.AllowsInChannels(ctx, authorize.AutomationManage, candidates)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(candidates, func(id ids.ID) bool { return !manages(id, a.ChannelID) }), nil
}

// linkTo returns a link in Markdown to the automations of a channel in the browser client.
func linkTo(channelID ids.ID) string {
	return fmt.Sprintf("[the channel's automations](/c/%s/automations)", channelID)
}

func (s *Service) noticeText(ctx context.Context, paused []automation) (string, error) {
	channel, err := s.Channels.Channel(ctx, paused[0].ChannelID)
	if err != nil {
		return "", err
	}
	why := "after several failures in a row"
	remedy := "See the last outcome, and resume, in " + linkTo(channel.ID) + "."
	if paused[0].PausedReason == api.PausedReasonSponsorLostRights {
		// The sponsor is not named, because the name would stay in this text if they were erased.
		why = "because the sponsor has lost the rights for it"
		remedy = "Take over in " + linkTo(channel.ID) + "."
	}
	var items []string
	for _, a := range paused[:min(len(paused), namedInNotice)] {
		items = append(items, markdown.Item("- ", markdown.Text(fmt.Sprintf("%s (%s)", a.Name, a.Kind))))
	}
	if more := len(paused) - namedInNotice; more > 0 {
		items = append(items, markdown.Item("- ", fmt.Sprintf("and %d more", more)))
	}
	heading := markdown.Text(fmt.Sprintf("Paused in the channel %s, %s:", channel.Name, why))
	return markdown.Paragraphs(heading, markdown.Lines(items...), remedy), nil
}
