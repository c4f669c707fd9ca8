/** What a stage is, and what it may ask of its host. Nothing here runs Kafka. */
@NullMarked
package io.millrace.fleet.stage;

import org.jspecify.annotations.NullMarked;
