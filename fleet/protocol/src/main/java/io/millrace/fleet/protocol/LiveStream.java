package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What a datasource's coordinator tells parsers and realtime servers, in {@link Topic#LIVE}.
 *
 * @param epoch the one whose segments are open; null if the stream publishes by its period
 * @param revision changes whenever deep storage has a new commit of the datasource
 */
public record LiveStream(@Nullable Long epoch, long revision, Requests requests) {
  /** Until the coordinator has said anything. */
  public static final LiveStream NONE = new LiveStream(null, 0);

  /**
   * What has come of operators' requests to publish.
   *
   * @param taken how many there have been. Each ends the epochs that go by the clock
   * @param answered the highest ticket for which all is committed
   * @param commit the one with which it was
   */
  public record Requests(long taken, long answered, long commit) {
    public static final Requests NONE = new Requests(0, 0, 0);
  }

  public LiveStream {
    requests = requireNonNullElse(requests, Requests.NONE);
  }

  public LiveStream(@Nullable Long epoch, long revision) {
    this(epoch, revision, Requests.NONE);
  }
}
