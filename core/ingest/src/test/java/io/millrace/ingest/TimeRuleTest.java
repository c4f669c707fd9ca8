package io.millrace.ingest;

import static io.millrace.ingest.Ingested.JSON;
import static io.millrace.ingest.Ingested.json;
import static io.millrace.ingest.Ingested.pipeline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.millrace.event.TemporalValue;
import io.millrace.pipeline.Cast;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeRuleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          auto                 | '2024-03-04 02:00:00 PST'        | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 11:00:00 CET'        | 2024-03-04T10:00:00Z
          auto                 | '2024-07-04 05:00:00 EST'        | 2024-07-04T10:00:00Z
          auto                 | '2024-03-04T19:00 Asia/Tokyo'    | 2024-03-04T10:00:00Z
          auto                 | '2024-07-04 12:00 Europe/Paris'  | 2024-07-04T10:00:00Z
          auto                 | '2024-03-04 12:00:00 GMT+2'      | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 12:00:00 +0200'      | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 02:00-08:00 PST'     | 2024-03-04T10:00:00Z
          auto                 | '0001-01-01'                     | 0001-01-01T00:00:00Z
          auto                 | 631152000000                     | 1990-01-01T00:00:00Z
          iso                  | '20240304'                       | 2024-03-04T00:00:00Z
          iso                  | 20240304                         | 2024-03-04T00:00:00Z
          iso                  | '20240304T120000.5+0200'         | 2024-03-04T10:00:00.5Z
          iso                  | '2024-W10-1'                     | 2024-03-04T00:00:00Z
          ruby                 | '1.7095464E9'                    | 2024-03-04T10:00:00Z
          millis               | 1.7095464E12                     | 2024-03-04T10:00:00Z
          yyyy-MM-dd HH:mm z   | '2024-07-04 05:00 EST'           | 2024-07-04T10:00:00Z
          yyyy-MM-dd HH:mm z   | '2024-01-04 06:00 EDT'           | 2024-01-04T10:00:00Z
          yyyy-MM-dd HH:mm z   | '2024-07-04 12:00 CEST'          | 2024-07-04T10:00:00Z
          yyyy-MM-dd HH:mm ZZZ | '2024-03-04 19:00 Asia/Tokyo'    | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 10:00:00 +0000 UTC'  | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 02:00:00.5 -0800 PST' | 2024-03-04T10:00:00.5Z
          auto                 | '2024-03-04 04:00:00 -0600 CST'  | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04 13:00:00 +0300 +03'  | 2024-03-04T10:00:00Z
          auto                 | '2024-03-04T11:00+01:00[Europe/Paris]' | 2024-03-04T10:00:00Z
          auto                 | 2000                             | 1970-01-01T00:00:02Z
          auto                 | 60000                            | 1970-01-01T00:01:00Z
          auto                 | 86400000                         | 1970-01-02T00:00:00Z
          yyyy-MM-dd HH:mm ZZZ | '2024-07-04 11:00 CET'           | 2024-07-04T10:00:00Z
          yyyy-MM-dd HH:mm Z z | '2024-03-04 04:00 -0600 CST'     | 2024-03-04T10:00:00Z
          EEE MMM d HH:mm yyyy | 'Mon Mar  4 10:00 2024'          | 2024-03-04T10:00:00Z
          M/d/yyyy h:mm a      | '3/4/2024 1:05\u202FPM'          | 2024-03-04T13:05:00Z
          M/d/yyyy h:mm a      | '3/4/2024 12:05\u00A0AM'         | 2024-03-04T00:05:00Z
          EEE yyyyMMdd ss.SS mm | 'Mon 20240304 05.25 01'         | 2024-03-04T00:01:05.25Z
          xxxx-ww              | '2025-01'                        | 2024-12-30T00:00:00Z
          yyyy/MM/yyyy-MM-dd   | '2024/03/2024-03-04'             | 2024-03-04T00:00:00Z
          M/d/yy               | '3/4/24'                         | 2024-03-04T00:00:00Z
          M/d/yyyy             | '3/4/0024'                       | 0024-03-04T00:00:00Z
          """)
  void readsWhatIsClear(String format, String value, Instant time) {
    assertThat(ingest(format, value, "").rows()).containsExactly("" + time.toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          auto                | 1709546400000000                | the format "micro" would
          auto                | '1709546400000000000'           | the format "nano" would
          auto                | 946684800                       | the format "posix" would
          auto                | 20240304                        | the format "yyyyMMdd" would
          auto                | '202403041000'                  | "yyyyMMddHHmm" would
          auto                | 20240304100000                  | the format "yyyyMMddHHmmss" would
          auto                | 45355.41                        | not look like milliseconds
          auto                | '3/4/2024'                      | "MM/dd/yyyy" or "dd/MM/yyyy" would
          auto                | '24-03-04'                      | year of four digits
          auto                | '2024-03-04 10.30'              | may have a fraction
          auto                | '2024-03-04 10:00 IST'          | several zones are called IST
          auto                | '2024-10-27 02:30 Europe/Paris' | twice
          auto                | '2024-03-04 10:00 Mars/Gale'    | not a timestamp
          auto                | '2024-03-04 10:00:00-21:00'     | no zone has its offset
          auto                | '2024-03-04T-04:23'             | clock is missing
          iso                 | 'T10:00'                        | year of four digits
          iso                 | '202403'                        | the format "yyyyMM" would
          auto                | 202403                          | the format "yyyyMM" would
          auto                | '240304'                        | the format "yyMMdd" would
          auto                | '2024-07-04 10:00:00 PM'        | "yyyy-MM-dd hh:mm:ss a" would
          auto                | 'Mon Mar  4 10:00:00 UTC 2024'  | "EEE MMM dd HH:mm:ss z yyyy" would
          auto                | '04/Mar/2024:10:00:00 +01:00'   | "dd/MMM/yyyy:HH:mm:ss Z" would
          yyyyMMdd H:m:s.ms   | '20240304 10:07:45.123'         | SSS its fraction
          yyyyMMdd H:m:s.sss  | '20240304 10:07:45.045'         | SSS its fraction
          yyyyMMdd HH:mm:SS   | '20240304 10:07:45'             | ss is the second
          yyyy-ww             | '2025-01'                       | use "xxxx-ww"
          xxxx-MM-dd          | '2025-12-30'                    | use "yyyy-MM-dd"
          EEE yyyy-MM-dd      | 'Tue 2024-03-04'                | contradict
          yyyy-MM-dd HH:mm:MM | '2024-03-04 10:07:11'           | contradict
          yyyyMMdd HH:mm ZZZ  | '20241027 02:30 Europe/Paris'   | twice
          iso                 | '2024-03-04 10:00'              | the format "auto" would
          posix               | 1709546400000                   | the format "millis" would
          millis              | 1709546400000000000             | the format "nano" would
          M/d/yyyy            | '3/4/24'                        | "M/d/yy" reads
          M/d/yyyy            | '3/4/20244'                     | years 1 to 9999
          MMM d HH:mm:ss      | 'Mar 4 10:00:00'                | 'yyyy MMM d HH:mm:ss'
          yyyy-MM-dd HH:mm z  | '2024-03-04 10:00 CST'          | several zones are called CST
          YYYY-MM-DD          | '2024-03-04'                    | use "YYYY-MM-dd"
          yyyy-mm-dd          | '2024-03-04'                    | MM is the month
          yyyy-MM-dd HH:MM    | '2024-03-04 10:05'              | MM is the month
          yyyy-MM-dd hh:mm    | '2024-03-04 12:05'              | "yyyy-MM-dd HH:mm" reads
          yyyy-MM-dd HH:mm a  | '2024-03-04 01:05 PM'           | "yyyy-MM-dd hh:mm a" reads
          """)
  void rejectsTheRestAndNamesTheCure(String format, String value, String reason) {
    assertThat(ingest(format, value, "").rejects()).singleElement().asString().contains(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          MMM d HH:mm | 'Mar 4 10:00' | timestamp_parse(concat(`2024 `, ts), `yyyy MMM d HH:mm`)
          HH:mm       | '10:00'       | timestamp(`2024-03-04`) + timestamp_parse(ts, `HH:mm`)
          auto        | 1709546400000000          | ts / 1000
          auto        | '2024-03-04 18:00 CST'    | timestamp_parse(replace(ts, ` CST`, ``), null, `Asia/Shanghai`)
          auto        | '2024-03-04 18:00 CST'    | timestamp_parse(ts, null, `Asia/Shanghai`)
          auto        | '2024-03-04 04:00 CST'    | timestamp_parse(ts, `yyyy-MM-dd HH:mm z`, `America/Chicago`)
          MMM d HH:mm | 'Mar  4 10:00'            | timestamp_parse(concat(`2024 `, ts), `yyyy MMM d HH:mm`)
          auto        | 45355                     | (ts - 25569) * 86400000 + 36000000
          auto        | '2024-03-04 02:00 PST'    | timestamp_parse(ts)
          auto        | '2024-03-04 06:00 EDT'    | 1000 * unix_timestamp(ts, `yyyy-MM-dd HH:mm z`)
          """)
  void aTransformCanSayWhatIsMeant(String format, String value, String expression) {
    assertThat(ingest(format, value, expression).rows()).containsExactly("1709546400000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          '3/4/24'         | timestamp_parse(v, `M/d/yyyy`) | "M/d/yy" reads
          '3/4/24'         | timestamp(v, `M/d/yyyy`)       | "M/d/yy" reads
          'Mar 4'          | timestamp_parse(v, `MMM d`)    | has no year
          '2024-03-04 10:00 CST' | timestamp_parse(v, null, `Asia/Tokyo`) | not the time of Asia/Tokyo
          '10:07:45.012'   | timestamp_parse(v, `HH:mm:ss.sss`) | SSS its fraction
          'soon'           | timestamp_parse(v)             | gave null
          1709546400000000 | v                              | years 1 to 9999
          0.0              | v / v                          | gave NaN
          '30d'            | v                              | gave 30d
          """)
  void aTransformIsHeldToTheSameRule(String value, String expression, String reason) {
    assertThat(ingest("auto", "1,'v':" + value, expression).rejects())
        .singleElement()
        .asString()
        .contains(reason);
  }

  @Test
  void aTransformCannotBuildOnAnUnclearTime() {
    assertThat(ingest("auto", "1709546400000000", "__time + 1").rejects())
        .singleElement()
        .asString()
        .contains("micro");
  }

  @Test
  void aJobsCastKeepsTheZoneAndTheHour() {
    Cast zoned = Cast.of(Cast.Type.TIMESTAMP, "yyyy-MM-dd HH:mm z");
    Instant ten = Instant.parse("2024-07-04T10:00:00Z");

    assertThat(((TemporalValue) zoned.read("2024-07-04 05:00 EST")).toInstant()).isEqualTo(ten);
    assertThat(((TemporalValue) zoned.read("2024-07-04 19:00 Asia/Tokyo")).toInstant())
        .isEqualTo(ten);
    assertThatIllegalArgumentException().isThrownBy(() -> zoned.read("2024-07-04 10:00 IST"));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Cast.of(Cast.Type.TIMESTAMP, "yyyy-MM-dd hh:mm").read("2024-07-04 10:00"));
  }

  private static Ingested ingest(String format, String value, String timeTransform) {
    String transforms =
        timeTransform.isEmpty() ? "" : "{'name':'__time','expression':'" + timeTransform + "'}";
    String schema =
        "'timestampSpec':{'column':'ts','format':'%s'},'dimensionsSpec':{'dimensions':['site']},'transformSpec':{'transforms':[%s]}";
    return Ingested.file(
        pipeline(JSON, schema.formatted(format, transforms)), json("{'ts':" + value + "}"));
  }
}
