-- +goose Up

ALTER TABLE principals
    ADD COLUMN is_guest boolean NOT NULL DEFAULT false,
    -- From this time on the account counts as disabled, whether or not the job has stored that.
    ADD COLUMN expires_at timestamptz,
    ADD CONSTRAINT principals_limits_check CHECK (kind = 'user' AND NOT is_owner OR NOT is_guest AND expires_at IS NULL);
CREATE INDEX principals_guest_idx ON principals (id) WHERE is_guest;
CREATE INDEX principals_expiry_idx ON principals (expires_at) WHERE expires_at IS NOT NULL AND NOT disabled;

-- Whether a guest can read the channel. Each change of rights brings it up to date.
ALTER TABLE channels ADD COLUMN has_guests boolean NOT NULL DEFAULT false;
CREATE INDEX channels_guests_idx ON channels (id) WHERE has_guests;
