package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/adapters/mapfile"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// people are the principals here of the people of an export, by their keys there.
type people struct {
	// mu guards byKey once the workers have started.
	mu    sync.Mutex
	byKey map[string]api.Principal
	// listed has those whom the export lists. A text must not depend on who else has been met so far.
	listed map[string]api.Principal
}

// unknownPerson stands in where an export names nobody.
var unknownPerson = &domain.Person{Key: "\x00unknown", Name: "unknown", DisplayName: "Unknown", Deactivated: true}

// addPeople gives a principal to everybody whom the export lists. It checks the whole map before it stores anything.
func (j *job) addPeople(ctx context.Context) error {
	j.people = &people{byKey: map[string]api.Principal{}}
	listed := j.export.People()
	if err := j.recallPeople(ctx, listed); err != nil {
		return err
	}
	joined, err := j.readMap(ctx)
	if err != nil {
		return err
	}
	if err := j.joinPeople(ctx, listed, joined); err != nil {
		return err
	}
	if err := j.recognizePeople(ctx, listed); err != nil {
		return err
	}
	if err := j.noteNamesakes(ctx, listed); err != nil {
		return err
	}
	if err := j.createPeople(ctx, listed); err != nil {
		return err
	}
	j.people.listed = maps.Clone(j.people.byKey)
	return nil
}

// principalOf returns the principal of someone whom a channel or a message names, and creates it if there is none.
func (j *job) principalOf(ctx context.Context, person *domain.Person) (api.Principal, error) {
	j.people.mu.Lock()
	defer j.people.mu.Unlock()
	person = cmp.Or(person, unknownPerson)
	if principal, known := j.people.byKey[person.Key]; known {
		return principal, nil
	}
	if err := j.recallPeople(ctx, []*domain.Person{person}); err != nil {
		return api.Principal{}, err
	}
	err := j.createPeople(ctx, []*domain.Person{person})
	return j.people.byKey[person.Key], err
}

func (j *job) personKey(person *domain.Person) ids.ID { return j.key("person", person.Key) }

// recallPeople finds those for whom an earlier import has made or joined a principal.
func (j *job) recallPeople(ctx context.Context, persons []*domain.Person) error {
	keys := make([]ids.ID, len(persons))
	for i, person := range persons {
		keys[i] = j.personKey(person)
	}
	made, err := j.lookUp(ctx, keys)
	if err != nil {
		return err
	}
	members, err := j.People.ByIDs(ctx, slices.Collect(maps.Values(made)))
	if err != nil {
		return err
	}
	byID := map[ids.ID]api.Principal{}
	for _, member := range members {
		byID[member.ID] = member.Principal
	}
	for i, person := range persons {
		if id, known := made[keys[i]]; known {
			j.people.byKey[person.Key] = byID[id]
		}
	}
	j.tally.count(func(r *importer.Report) { r.People.Already += int64(len(made)) })
	return nil
}

// readMap returns the people here to whom the map file joins people of the export, by the keys of those.
func (j *job) readMap(ctx context.Context) (map[string]api.Principal, error) {
	if j.request.MapPath == "" {
		return nil, nil
	}
	rows, err := mapfile.Read(j.request.MapPath)
	if err != nil {
		return nil, err
	}
	matched, err := mapfile.Match(rows, j.export.People())
	if err != nil {
		return nil, err
	}
	joined, faults := map[string]api.Principal{}, []error{}
	byLine := func(a, b string) int { return cmp.Compare(matched[a].Line, matched[b].Line) }
	for _, key := range slices.SortedFunc(maps.Keys(matched), byLine) {
		row := matched[key]
		found, err := j.People.ByHandles(ctx, []string{row.Handle})
		if err != nil {
			return nil, err
		}
		switch earlier, imported := j.people.byKey[key]; {
		case len(found) == 0 || found[0].Kind != api.PrincipalKindUser || found[0].Erased:
			faults = append(faults, fmt.Errorf("line %d: no person here has the handle %q", row.Line, row.Handle))
		case imported && earlier.ID != found[0].ID:
			faults = append(faults, fmt.Errorf(
				"line %d: %q has been imported as @%s, and cannot become another person now",
				row.Line, row.Source, earlier.Handle))
		default:
			joined[key] = found[0].Principal
		}
	}
	if len(faults) > 0 {
		return nil, fmt.Errorf("%s: %w", j.request.MapPath, errors.Join(faults...))
	}
	return joined, nil
}

func (j *job) joinPeople(ctx context.Context, listed []*domain.Person, joined map[string]api.Principal) error {
	made := map[ids.ID]ids.ID{}
	for _, person := range listed {
		principal, isJoined := joined[person.Key]
		if !isJoined {
			continue
		}
		j.tally.note("%s is joined to @%s.", nameOf(person), principal.Handle)
		if _, known := j.people.byKey[person.Key]; !known {
			j.people.byKey[person.Key], made[j.personKey(person)] = principal, principal.ID
		}
	}
	j.tally.count(func(r *importer.Report) { r.People.Already += int64(len(made)) })
	if j.request.DryRun {
		return nil
	}
	return j.DB.Run(ctx, func(ctx context.Context) error { return j.remember(ctx, made) })
}

// recognizePeople finds those who are here under their own id, because the export comes from this instance.
func (j *job) recognizePeople(ctx context.Context, listed []*domain.Person) error {
	keys := map[ids.ID]string{}
	for _, person := range j.unmet(listed) {
		if person.PrincipalID != ids.None {
			keys[person.PrincipalID] = person.Key
		}
	}
	members, err := j.People.ByIDs(ctx, slices.Collect(maps.Keys(keys)))
	for _, member := range members {
		j.people.byKey[keys[member.ID]] = member.Principal
	}
	j.tally.count(func(r *importer.Report) { r.People.Already += int64(len(members)) })
	return err
}

// noteNamesakes points to those who are probably here already. Equal names never join two people, since whoever
// picked the name would get the other's private conversations.
func (j *job) noteNamesakes(ctx context.Context, listed []*domain.Person) error {
	here, err := j.People.All(ctx)
	if err != nil {
		return err
	}
	taken := map[ids.ID]bool{}
	for _, principal := range j.people.byKey {
		taken[principal.ID] = true
	}
	handles := map[string]string{}
	for _, member := range here {
		if member.Kind == api.PrincipalKindUser && !taken[member.ID] {
			handles[member.Handle], handles[input.NameKey(member.DisplayName)] = member.Handle, member.Handle
		}
	}
	for _, person := range j.unmet(listed) {
		handle := cmp.Or(handles[strings.ToLower(person.Name)], handles[input.NameKey(person.DisplayName)])
		if handle != "" && !person.Bot {
			j.tally.note("%s arrives as another person than @%s. Only a map file joins the two, and only in the "+
				"import that brings them.", nameOf(person), handle)
			j.tally.count(func(r *importer.Report) { r.Namesakes++ })
		}
	}
	return nil
}

// unmet returns those who have no principal yet, each once.
func (j *job) unmet(persons []*domain.Person) (unmet []*domain.Person) {
	seen := map[string]bool{}
	for _, person := range persons {
		if _, known := j.people.byKey[person.Key]; !known && !seen[person.Key] {
			seen[person.Key], unmet = true, append(unmet, person)
		}
	}
	return unmet
}

func (j *job) createPeople(ctx context.Context, persons []*domain.Person) (err error) {
	if persons = j.unmet(persons); len(persons) == 0 {
		return nil
	}
	wanted, created := make([]identity.ImportedPerson, len(persons)), make([]api.Principal, len(persons))
	for i, p := range persons {
		wanted[i] = identity.ImportedPerson{
			Kind: api.PrincipalKindUser, Handle: p.Name, DisplayName: p.DisplayName, Email: p.Email,
			Guest: p.Guest, Disabled: p.Deactivated,
		}
		if p.Bot {
			wanted[i].Kind = api.PrincipalKindApp
		}
		created[i] = api.Principal{ID: ids.New(), Kind: wanted[i].Kind, Handle: p.Name} // for a dry run
	}
	if !j.request.DryRun {
		created, err = txn.Result(ctx, j.DB, func(ctx context.Context) ([]api.Principal, error) {
			created, err := j.NewPeople.ImportPeople(ctx, wanted)
			if err != nil {
				return nil, err
			}
			made := map[ids.ID]ids.ID{}
			for i, principal := range created {
				made[j.personKey(persons[i])] = principal.ID
			}
			return created, j.remember(ctx, made)
		})
	}
	for i, principal := range created {
		j.people.byKey[persons[i].Key] = principal
	}
	if err == nil {
		j.tally.count(func(r *importer.Report) { r.People.New += int64(len(created)) })
	}
	return err
}

// nameOf tells a person apart in a report.
func nameOf(person *domain.Person) string {
	name := domain.Label(cmp.Or(person.DisplayName, person.Name), domain.MaxNameChars)
	return fmt.Sprintf("%s (%s)", name, domain.Label(person.SourceID, domain.MaxNameChars))
}
