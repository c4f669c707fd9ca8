/** Made-up rows, for Addax's streamreader. */
@NullMarked
package io.millrace.generated;

import org.jspecify.annotations.NullMarked;
