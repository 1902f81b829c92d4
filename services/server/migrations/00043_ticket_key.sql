-- +goose Up

-- Signs fetch tickets. The server makes the row when it first needs it, and a backup leaves it out.
CREATE TABLE ticket_key (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    secret    bytea NOT NULL
);
