/** The port on which a replica answers queries. */
@NullMarked
package io.millrace.realtime.http;

import org.jspecify.annotations.NullMarked;
