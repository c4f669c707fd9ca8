SELECT LOOKUP(countryName, 'continents'), SUM(edits) FROM edits GROUP BY 1 ORDER BY 1
SELECT MAX(CHAR_LENGTH(LOOKUP(countryName, 'continents') || page)) FROM edits
SELECT l.v, SUM(added) FROM edits e LEFT JOIN lookup.continents l ON e.countryName = l.k GROUP BY 1 ORDER BY 1
SELECT SUM(e.added) FROM edits e JOIN (SELECT channel FROM edits GROUP BY 1 HAVING SUM(edits) > 2000) c ON e.channel = c.channel
SELECT word, SUM(edits) FROM edits, UNNEST(MV_TO_ARRAY(words)) AS u(word) WHERE channel = '#eo.wikipedia' GROUP BY 1 ORDER BY 1
SELECT channel, RANK() OVER (ORDER BY SUM(added) DESC, channel) FROM edits GROUP BY 1 ORDER BY 1
SELECT isRobot, namespace, SUM(edits) FROM edits WHERE channel = '#eo.wikipedia' GROUP BY CUBE (isRobot, namespace) ORDER BY 1, 2
SELECT APPROX_COUNT_DISTINCT_DS_HLL(hll) FROM edits WHERE channel = '#eo.wikipedia'
