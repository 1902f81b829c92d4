package pg

// CheckServer lets a test name a version that is not installed.
var CheckServer = checkServer

// LockMigrations lets a test take the lock and then do nothing more.
var LockMigrations = lockMigrations
