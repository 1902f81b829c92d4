// Package httpapi connects the operations of lifecycle to its use cases.
package httpapi
