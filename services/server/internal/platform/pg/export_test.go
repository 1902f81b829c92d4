package pg

// CheckServer lets a test name a version that is not installed.
var CheckServer = checkServer
