// Package walks_test uses mirrorbox as its three kinds of user would: from the
// release files, outside the checkout, with no privilege and an empty home folder.
package walks_test
