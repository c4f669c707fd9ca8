/** Puts the files of a build, or of a merge, into deep storage. */
@NullMarked
package io.millrace.writer.uploads;

import org.jspecify.annotations.NullMarked;
