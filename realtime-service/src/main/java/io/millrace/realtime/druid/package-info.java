/** What a stock Druid sees of a replica: a realtime server's inventory and queries. */
@NullMarked
package io.millrace.realtime.druid;

import org.jspecify.annotations.NullMarked;
