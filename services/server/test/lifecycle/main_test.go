package lifecycle_test

import (
	"testing"

	"example.com/bothy/services/server/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
