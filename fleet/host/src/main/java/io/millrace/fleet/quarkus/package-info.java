/** Runs services inside Quarkus. */
@NullMarked
package io.millrace.fleet.quarkus;

import org.jspecify.annotations.NullMarked;
