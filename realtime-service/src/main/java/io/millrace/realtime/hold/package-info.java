/** The rows that a replica has of a datasource, and when it lets go of them. */
@NullMarked
package io.millrace.realtime.hold;

import org.jspecify.annotations.NullMarked;
