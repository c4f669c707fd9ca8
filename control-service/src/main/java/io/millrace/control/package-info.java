/** The control service: the HTTP API. It keeps nothing, and ingestion goes on while it is down. */
@NullMarked
package io.millrace.control;

import org.jspecify.annotations.NullMarked;
