/** Kudu as input and as a sink. */
@NullMarked
package io.millrace.kudu;

import org.jspecify.annotations.NullMarked;
