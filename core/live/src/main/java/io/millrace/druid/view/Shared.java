package io.millrace.druid.view;

import com.google.common.base.Preconditions;
import java.util.concurrent.atomic.AtomicInteger;

/** Something that is freed when its last user lets go. Whoever makes it is the first. */
abstract class Shared {
  static final String CLOSED = "live rows were used after they were closed";

  private final AtomicInteger users = new AtomicInteger(1);

  final void retain() {
    Preconditions.checkState(users.getAndUpdate(old -> old == 0 ? 0 : old + 1) > 0, CLOSED);
  }

  final void checkHeld() {
    Preconditions.checkState(users.get() > 0, CLOSED);
  }

  final void release() {
    if (users.decrementAndGet() == 0) {
      free();
    }
  }

  abstract void free();
}
