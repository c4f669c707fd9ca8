import io.millrace.morphline.Chain;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Receiver;
import java.io.IOException;
import java.nio.file.Path;
import org.kitesdk.morphline.api.Record;

/** Measures Millrace's engine. The arguments are a config and an input. */
public final class MillraceBench {
  public static void main(String[] args) throws IOException {
    Rounds rounds = new Rounds();
    Receiver receiver =
        new Receiver() {
          @Override
          public void accept(Record record) {
            rounds.accept(record);
          }

          @Override
          public void reject(Failure failure) throws IOException {
            throw new IOException(failure.reason());
          }
        };
    try (Chain chain =
        Morphline.compile(Path.of(args[0]), MorphlineOptions.trusted()).start(receiver)) {
      rounds.measure(Path.of(args[1]), chain::process);
    }
  }
}
