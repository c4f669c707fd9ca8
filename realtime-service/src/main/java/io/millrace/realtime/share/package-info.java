/** Which datasources a replica holds, and what it tells Druid and the fleet of them. */
@NullMarked
package io.millrace.realtime.share;

import org.jspecify.annotations.NullMarked;
