/**
 * Answers the native queries that a Druid Broker sends to a realtime server. Start at {@link
 * QueryEngine}.
 */
@NullMarked
package io.millrace.druid.query;

import org.jspecify.annotations.NullMarked;
