/** From decoded events to column blocks, or to the rows of a sink. */
@NullMarked
package io.millrace.ingest;

import org.jspecify.annotations.NullMarked;
