package io.millrace.format;

import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;

/** Reads a record that is one event, by plans that it makes from the record's schema. */
public abstract class PlannedDecoder implements Decoder {
  private final Listener listener;

  protected PlannedDecoder(Listener listener) {
    this.listener = listener;
  }

  /** Fills the event's fields, or throws {@link BadEventException}. */
  protected abstract void readEvent(int from, int to);

  protected abstract void forgetPlans();

  @Override
  public final void decode(int from, int to) {
    if (from == to) {
      return;
    }
    try {
      readEvent(from, to);
    } catch (BadEventException e) {
      if (e.kind() == BadEventException.Kind.LIMIT) {
        forgetPlans();
      }
      listener.onReject(from, to, e);
      return;
    }
    listener.offer(from, to);
  }
}
