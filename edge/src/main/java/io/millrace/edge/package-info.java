/** What the services that face the outside share: who is let in, and how failures are answered. */
@NullMarked
package io.millrace.edge;

import org.jspecify.annotations.NullMarked;
