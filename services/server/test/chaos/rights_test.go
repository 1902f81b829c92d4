package chaos_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"

	"example.com/bothy/services/server/client"
)

// changeRights takes Robin's access away and gives it back. Each change must bind on both api processes at once.
func (m *team) changeRights(ctx context.Context, _ *rand.Rand) {
	if m.revokeRobin(ctx) {
		m.expectAccess(ctx, false)
		m.record.note(func() { m.record.revocations++ })
	}
	params := &client.CreateGrantParams{IdempotencyKey: client.NewKey()}
	if _, ok := persist(ctx, m.record, "grant", func() (client.Grant, error) {
		return client.Created(m.alex.CreateGrantWithResponse(ctx, params, m.robinsGrant()))
	}); ok {
		m.expectAccess(ctx, true)
	}
}

func (m *team) robinsGrant() client.GrantCreate {
	return client.GrantCreate{
		SubjectKind: client.SubjectKindUser, SubjectID: m.robinID,
		TargetKind: client.TargetKindChannel, TargetID: m.channel.ID, Level: client.LevelWrite,
	}
}

// revokeRobin looks the grants up, because a lagging standby may have brought an earlier one back.
func (m *team) revokeRobin(ctx context.Context) bool {
	grants, ok := persist(ctx, m.record, "list grants", func() (client.GrantList, error) {
		return client.OK(m.alex.ListGrantsWithResponse(ctx, &client.ListGrantsParams{SubjectID: &m.robinID}))
	})
	for _, grant := range grants.Items {
		params := &client.RevokeGrantParams{IdempotencyKey: client.NewKey()}
		_, revoked := persist(ctx, m.record, "revoke", func() (client.Grant, error) {
			return client.OK(m.alex.RevokeGrantWithResponse(ctx, grant.ID, params))
		})
		ok = ok && revoked
	}
	return ok
}

// expectAccess has Robin read on each api process, and also write where that must be refused.
func (m *team) expectAccess(ctx context.Context, allowed bool) {
	for node, robin := range m.robinOn {
		tries := map[string]func() error{"read": func() error {
			_, err := robin.GetThreadWithResponse(ctx, m.channel.MainThreadID)
			return err
		}}
		if !allowed {
			request := client.MessageCreate{ClientMsgID: client.NewID()}
			request.ContentMd = fmt.Sprint("forbidden ", request.ClientMsgID)
			tries["write"] = func() error {
				_, err := robin.Send(ctx, m.channel.MainThreadID, request)
				return err
			}
		}
		for what, try := range tries {
			got, ok := persist(ctx, m.record, what+" as Robin", func() (bool, error) {
				err := try()
				if client.Status(err) == http.StatusNotFound {
					return false, nil
				}
				return true, err
			})
			if ok && got != allowed && !m.record.metRewind(ctx) {
				finding := fmt.Sprintf("Robin could %s on api %d: %t", what, node, got)
				m.record.note(func() { m.record.staleRights = append(m.record.staleRights, finding) })
			}
		}
	}
}
