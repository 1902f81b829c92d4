package pg

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// registerZeroAsNull makes the zero id and the zero time travel as NULL, and
// NULL read back as them. Rows then need no pointers, and "absent" is the same
// value in SQL, in Go and in JSON. It also keeps ids on the binary path, which
// pgx would leave for the text form that uuid.UUID offers to database/sql.
func registerZeroAsNull(types *pgtype.Map) {
	id := &pgtype.Type{Name: "uuid", OID: pgtype.UUIDOID, Codec: zeroAsNull[uuid.UUID, pgtype.UUID]{
		Codec:  pgtype.UUIDCodec{},
		toSQL:  func(v uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: v, Valid: v != uuid.Nil} },
		fromDB: func(v pgtype.UUID) uuid.UUID { return v.Bytes },
	}}
	instant := &pgtype.Type{
		Name: "timestamptz",
		OID:  pgtype.TimestamptzOID,
		Codec: zeroAsNull[time.Time, pgtype.Timestamptz]{
			Codec:  &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
			toSQL:  func(v time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: v, Valid: !v.IsZero()} },
			fromDB: func(v pgtype.Timestamptz) time.Time { return v.Time },
		},
	}
	types.RegisterType(id)
	types.RegisterType(instant)
	types.RegisterType(
		&pgtype.Type{
			Name:  "_timestamptz",
			OID:   pgtype.TimestamptzArrayOID,
			Codec: &pgtype.ArrayCodec{ElementType: instant},
		},
	)
	types.RegisterType(
		&pgtype.Type{Name: "_uuid", OID: pgtype.UUIDArrayOID, Codec: &pgtype.ArrayCodec{ElementType: id}},
	)
}

// zeroAsNull carries a T through the nullable type N of the wrapped codec.
type zeroAsNull[T, N any] struct {
	pgtype.Codec
	toSQL  func(T) N
	fromDB func(N) T
}

func (c zeroAsNull[T, N]) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ours := value.(T); !ours {
		return c.Codec.PlanEncode(m, oid, format, value)
	}
	var nullable N
	next := c.Codec.PlanEncode(m, oid, format, nullable)
	return encodeFunc(func(value any, buf []byte) ([]byte, error) { return next.Encode(c.toSQL(value.(T)), buf) })
}

func (c zeroAsNull[T, N]) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, ours := target.(*T); !ours {
		return c.Codec.PlanScan(m, oid, format, target)
	}
	next := c.Codec.PlanScan(m, oid, format, new(N))
	return scanFunc(func(src []byte, target any) error {
		var nullable N
		err := next.Scan(src, &nullable)
		*target.(*T) = c.fromDB(nullable)
		return err
	})
}

type (
	encodeFunc func(value any, buf []byte) ([]byte, error)
	scanFunc   func(src []byte, target any) error
)

func (f encodeFunc) Encode(value any, buf []byte) ([]byte, error) { return f(value, buf) }
func (f scanFunc) Scan(src []byte, target any) error              { return f(src, target) }
