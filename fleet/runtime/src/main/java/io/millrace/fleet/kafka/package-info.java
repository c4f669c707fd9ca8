/** The broker, and the fleet's topics, tables and groups on it. */
@NullMarked
package io.millrace.fleet.kafka;

import org.jspecify.annotations.NullMarked;
