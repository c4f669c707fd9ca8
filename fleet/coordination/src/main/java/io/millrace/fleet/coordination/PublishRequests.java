package io.millrace.fleet.coordination;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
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
  private final ListMultimap<PipelineId, Request> waiting = LinkedListMultimap.create();

  /**
   * A request, whose answer stands for those with lower tickets too.
   *
   * @param epochs those that were not committed when it came
   */
  record Request(PipelineId id, long ticket, Set<Long> epochs, long flushedAt, long pause) {
    String key() {
      return id.key() + "/" + ticket;
    }
  }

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
    // Tickets may come out of order, and none may be answered for by an earlier request.
    List<Request> overtaken =
        waiting.get(stream).stream().filter(each -> each.ticket >= ticket).toList();
    overtaken.forEach(this::forget);
    flush(
        stream,
        overtaken.stream().mapToLong(Request::ticket).max().orElse(ticket),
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
        forget(request);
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
    store.put(request.key(), request);
  }

  private void forget(Request request) {
    waiting.remove(request.id, request);
    store.delete(request.key());
  }

  private void answer(Request request, long commit) {
    forget(request);
    open.update(
        request.id,
        last ->
            new LiveStream.Requests(
                last.taken(), Math.max(last.answered(), request.ticket), commit));
  }
}
