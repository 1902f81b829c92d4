package app

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/notify/adapters/webpush"
	"example.com/bothy/services/server/internal/modules/notify/domain"
)

// pushTTL is how long a service keeps a push for a device that is off. A phone that was off overnight still gets it.
const pushTTL = 24 * time.Hour

// alerts are the items of some entries as they are now, with all that their pushes need.
type alerts struct {
	*Delivery
	current map[inbox.ItemKey]inbox.Alert
	// shown are those that their people may see and have not muted.
	shown  map[inbox.ItemKey]bool
	badges map[ids.ID]int
	// news is by message, and lacks what depends on the person.
	news map[ids.ID]domain.News
	// wordings keeps a crowd from having one message parsed for each of them.
	wordings map[wordingKey]domain.Wording
}

type wordingKey struct {
	messageID ids.ID
	kind      api.InboxItemKind
	showText  bool
}

func (d *Delivery) alertsOf(ctx context.Context, due []*entry, devices map[ids.ID]device) (*alerts, error) {
	ctx, err := d.Permissions.Pin(ctx)
	if err != nil {
		return nil, err
	}
	current, err := d.currentAlerts(ctx, due, devices)
	if err != nil || len(current) == 0 {
		return &alerts{}, err
	}
	a := &alerts{
		Delivery: d, current: byKey(current), shown: map[inbox.ItemKey]bool{},
		news: map[ids.ID]domain.News{}, wordings: map[wordingKey]domain.Wording{},
	}
	if err := a.loadNews(ctx, current); err != nil {
		return nil, err
	}
	// The rights are read after the text, so that nobody gets what was written after they had lost them.
	if ctx, err = d.Permissions.Pin(ctx); err != nil {
		return nil, err
	}
	shown, err := d.Inbox.Shown(ctx, current)
	if err != nil {
		return nil, err
	}
	personIDs := make([]ids.ID, len(shown))
	for i, alert := range shown {
		_, exists := a.news[messageOf(alert)]
		personIDs[i], a.shown[alert.ItemKey] = alert.PersonID, exists
	}
	a.badges, err = d.Inbox.UnreadCounts(ctx, personIDs)
	return a, err
}

// currentAlerts returns the alerts of those entries whose item is still unread, or whose card is still open.
func (d *Delivery) currentAlerts(ctx context.Context, due []*entry, devices map[ids.ID]device) ([]inbox.Alert, error) {
	var items []inbox.ItemKey
	offeredTo := map[ids.ID][]ids.ID{}
	for _, e := range due {
		if to, live := devices[e.SubscriptionID]; live && isCard(e) {
			offeredTo[e.ItemID] = append(offeredTo[e.ItemID], to.PrincipalID)
		} else if live {
			items = append(items, inbox.ItemKey{PersonID: to.PrincipalID, ItemID: e.ItemID})
		}
	}
	current, err := d.Inbox.Current(ctx, items)
	if err != nil || len(offeredTo) == 0 {
		return current, err
	}
	cards, err := d.Cards.AllOpenCards(ctx)
	for _, card := range cards {
		for _, personID := range offeredTo[card.Message.ID] {
			current = append(current, card.AlertFor(personID))
		}
	}
	return current, err
}

// messageOf returns the message that a tap on the notification opens.
func messageOf(alert inbox.Alert) ids.ID {
	if alert.MessageID == ids.None {
		return alert.Run.AnchorMessageID
	}
	return alert.MessageID
}

func (a *alerts) loadNews(ctx context.Context, current []inbox.Alert) error {
	var messageIDs, threadIDs []ids.ID
	for _, alert := range current {
		messageIDs, threadIDs = append(messageIDs, messageOf(alert)), append(threadIDs, alert.ThreadID)
	}
	messages, err := a.Messages.Load(ctx, ids.Set(messageIDs)...)
	if err != nil {
		return err
	}
	threads, err := a.Threads.ThreadsByID(ctx, ids.Set(threadIDs))
	if err != nil {
		return err
	}
	for _, m := range messages {
		channel, err := a.Channels.ChannelOf(ctx, m.ThreadID)
		if errs.Is(err, errs.NotFound) {
			continue // The thread has just left.
		} else if err != nil {
			return err
		}
		if m.DeletedAt.IsZero() {
			a.news[m.ID] = domain.News{Message: m, Channel: channel.Channel, Thread: threads[m.ThreadID]}
		}
	}
	return nil
}

// message returns the push for a shown alert.
func (a *alerts) message(alert inbox.Alert, to device) (webpush.Message, error) {
	wording, badge := a.wording(alert, to.settings.ShowText), a.badges[alert.PersonID]
	news, tag := a.news[messageOf(alert)], alert.ThreadID
	if alert.IsCard() {
		tag = alert.MessageID
	}
	var runID ids.ID
	if alert.IsCard() || alert.Kind == api.InboxItemKindRunEnded {
		runID = alert.Run.ID
	}
	payload, err := json.Marshal(api.PushPayload{
		WebPush: declarativeWebPush, AppBadge: &badge,
		Notification: api.PushNotification{
			Title: wording.Title, Body: wording.Body, Tag: tag.String(), AppBadge: &badge,
			Navigate: a.link(to.PushSubscription, "/m/"+news.Message.ID.String()),
			Data: api.PushData{
				Kind: api.PushKind(alert.Kind), PrincipalID: alert.PersonID, ChannelID: news.Channel.ID,
				ThreadID: alert.ThreadID, ThreadSeq: alert.ThreadSeq, MessageID: alert.MessageID, RunID: runID,
			},
		},
	})
	urgency := webpush.UrgencyHigh
	if alert.Kind == api.InboxItemKindReply {
		urgency = webpush.UrgencyNormal
	}
	return webpush.Message{Payload: payload, TTL: pushTTL, Urgency: urgency, Topic: tag.String()}, err
}

func (a *alerts) wording(alert inbox.Alert, showText bool) domain.Wording {
	key := wordingKey{messageOf(alert), alert.Kind, showText}
	if wording, known := a.wordings[key]; known {
		return wording
	}
	news := a.news[key.messageID]
	if news.Kind = alert.Kind; alert.Kind == api.InboxItemKindRunEnded {
		news.RunState = alert.Run.State
	}
	if a.wordings[key] = news.Discreet(); showText {
		a.wordings[key] = news.WithText()
	}
	return a.wordings[key]
}
