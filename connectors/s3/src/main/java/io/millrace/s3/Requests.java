package io.millrace.s3;

import java.util.function.Supplier;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * The SDK lets other exceptions through, as when credentials cannot be refreshed. A writer would
 * take those for a fault of the rows, and set the rows aside.
 */
final class Requests {
  private Requests() {}

  /** Fails only with an {@link SdkException}. */
  static <T> T send(Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException e) {
      throw e;
    } catch (RuntimeException e) {
      throw SdkClientException.create(e.toString(), e);
    }
  }
}
