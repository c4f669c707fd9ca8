/** Kafka Streams as the fleet uses it: exactly once, on blocks, and never losing its place. */
@NullMarked
package io.millrace.fleet.streams;

import org.jspecify.annotations.NullMarked;
