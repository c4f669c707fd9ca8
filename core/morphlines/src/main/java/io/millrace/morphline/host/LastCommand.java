package io.millrace.morphline.host;

import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.Record;

/** The end of a chain, which only takes records. */
@FunctionalInterface
public interface LastCommand extends Command {
  @Override
  default void notify(Record notification) {}

  @Override
  default @Nullable Command getParent() {
    return null;
  }
}
