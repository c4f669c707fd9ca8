/** What the services that face the outside share: who is let in, and what a spec may reach. */
@NullMarked
package io.millrace.edge;

import org.jspecify.annotations.NullMarked;
