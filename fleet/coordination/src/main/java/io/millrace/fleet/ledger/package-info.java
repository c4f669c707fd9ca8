/** The ledger: what each stage took in and gave out, and whether it adds up. */
@NullMarked
package io.millrace.fleet.ledger;

import org.jspecify.annotations.NullMarked;
