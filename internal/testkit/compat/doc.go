// Package compat holds retick to the records in the folder api, which list one promise a line: [GoAPI] and
// [JSONKeys] describe what the code offers today, and [Check] fails a test if that differs from a record.
//
// Its tests also check that imports run downward. Only tests import it.
package compat
