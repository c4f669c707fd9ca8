/** Takes rows into any sink: at a rate, and again while it is down. */
@NullMarked
package io.millrace.sink;

import org.jspecify.annotations.NullMarked;
