package io.millrace.fleet.coordination;

import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Ends all of a stream's epochs when an operator asks, and says when they have been committed. */
final class PublishRequests {
  /** Blocks may still have been on their way at a flush. Each further one waits twice as long. */
  private static final long FIRST_REPEAT_MILLIS = 2_000;

  private final Clock clock;
  private final Committer committer;
  private final Epochs epochs;
  private final OpenEpochs open;
  private final Flusher flusher;
  private final PrefixedStore<Request> store;
  private final Map<PipelineId, Request> waiting = new HashMap<>();

  /**
   * A stream's latest request, which stands for the earlier ones too.
   *
   * @param epochs those that were not committed when it came
   */
  record Request(PipelineId id, long ticket, Set<Long> epochs, long flushedAt, long pause) {}

  PublishRequests(
      StageContext context, Committer committer, Epochs epochs, OpenEpochs open, Flusher flusher) {
    this.committer = committer;
    this.epochs = epochs;
    this.open = open;
    this.flusher = flusher;
    clock = context.clock();
    store = context.store("publish-request", Request.class);
    store.forEach("", each -> waiting.put(each.id, each));
  }

  void take(PipelineId stream, long ticket) {
    open.cut(stream);
    open.update(
        stream, last -> new LiveStream.Requests(last.taken() + 1, last.answered(), last.commit()));
    Request earlier = waiting.get(stream);
    flush(
        stream,
        earlier == null ? ticket : Math.max(ticket, earlier.ticket),
        Set.copyOf(epochs.uncommitted(stream).epochs().keySet()),
        FIRST_REPEAT_MILLIS);
  }

  boolean isWaiting(PipelineId stream) {
    return waiting.containsKey(stream);
  }

  boolean hasWork() {
    return waiting.values().stream().anyMatch(each -> commitOf(each).isPresent() || isDue(each));
  }

  void work() {
    for (Request request : List.copyOf(waiting.values())) {
      OptionalLong commit = commitOf(request);
      if (commit.isPresent()) {
        answer(request, commit.getAsLong());
      } else if (isDue(request)) {
        flush(request.id, request.ticket, request.epochs, 2 * request.pause);
      }
    }
  }

  private OptionalLong commitOf(Request request) {
    return Collections.disjoint(request.epochs, epochs.uncommitted(request.id).epochs().keySet())
        ? committer.settledAt(request.id.datasource())
        : OptionalLong.empty();
  }

  private boolean isDue(Request request) {
    return Math.abs(clock.millis() - request.flushedAt) >= request.pause;
  }

  private void flush(PipelineId stream, long ticket, Set<Long> awaited, long pause) {
    flusher.hurry(stream);
    Request request = new Request(stream, ticket, awaited, clock.millis(), pause);
    waiting.put(stream, request);
    store.put(stream.key(), request);
  }

  private void answer(Request request, long commit) {
    waiting.remove(request.id);
    store.delete(request.id.key());
    open.update(
        request.id,
        last ->
            new LiveStream.Requests(
                last.taken(), Math.max(last.answered(), request.ticket), commit));
  }
}
