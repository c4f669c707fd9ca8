/** This machine's files and standard output, as input and as sinks. */
@NullMarked
package io.millrace.files;

import org.jspecify.annotations.NullMarked;
