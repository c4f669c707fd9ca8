/** The segment writer: builds and uploads segments from staged blocks. */
@NullMarked
package io.millrace.writer;

import org.jspecify.annotations.NullMarked;
