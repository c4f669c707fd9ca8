SELECT COUNT(*), SUM(edits), SUM(added), MAX(mostDeleted), MIN(__time), MAX(__time) FROM edits
SELECT page, SUM(edits) FROM edits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT FLOOR(__time TO HOUR), SUM(added) FROM edits GROUP BY 1 ORDER BY 1
SELECT channel, namespace, SUM(added) FROM edits GROUP BY 1, 2 ORDER BY 1, 2
SELECT SUM(edits) FROM edits WHERE channel = '#en.wikipedia' AND isRobot = 'false'
SELECT SUM(edits) FROM edits WHERE countryName IN ('France', 'Japan') OR namespace <> 'Main'
SELECT SUM(edits) FROM edits WHERE countryName IS NULL
SELECT SUM(edits) FROM edits WHERE page LIKE '%Wikip_dia%'
SELECT SUM(edits) FROM edits WHERE page >= 'Ж' AND page < '中'
SELECT SUM(edits) FROM edits WHERE REGEXP_LIKE(page, '^[0-9]{4} ')
SELECT SUM(added) FROM edits WHERE delta BETWEEN -100 AND 50 AND __time >= '2015-09-12 06:30' AND __time < '2015-09-12 18:00'
SELECT __time, page, delta FROM edits WHERE channel = '#war.wikipedia' ORDER BY __time
SELECT words, SUM(edits) FROM edits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20
SELECT SUM(edits) FROM edits WHERE words = 'of' AND MV_CONTAINS(words, 'the')
SELECT MV_LENGTH(words), COUNT(*) FROM edits GROUP BY 1 ORDER BY 1
SELECT JSON_VALUE(place, '$.country'), SUM(edits) FROM edits GROUP BY 1 ORDER BY 1
SELECT SUM(edits) FROM edits WHERE JSON_VALUE(place, '$.city.name') = 'London'
SELECT SUM(JSON_VALUE(place, '$.city.metro' RETURNING BIGINT)) FROM edits
SELECT SUM(edits) FROM edits WHERE ARRAY_CONTAINS(sizes, 18)
SELECT regionName, COUNT(*) FROM edits WHERE regionName > 'M' GROUP BY 1 ORDER BY 1
SELECT APPROX_COUNT_DISTINCT_DS_HLL(hll) FROM edits
SELECT channel, APPROX_COUNT_DISTINCT_DS_THETA(theta) FROM edits GROUP BY 1 ORDER BY 1
SELECT THETA_SKETCH_ESTIMATE(THETA_SKETCH_INTERSECT(DS_THETA(theta) FILTER(WHERE namespace = 'Main'), DS_THETA(theta) FILTER(WHERE namespace = 'Talk'))) FROM edits
SELECT APPROX_QUANTILE_DS(quantiles, 0.5), APPROX_QUANTILE_DS(quantiles, 1) FROM edits WHERE channel = '#eo.wikipedia' AND __time < '2015-09-13'
SELECT APPROX_COUNT_DISTINCT_BUILTIN("unique") FROM edits
SELECT LATEST(lastAdded) FROM edits WHERE page = 'Jeremy Corbyn' AND channel = '#en.wikipedia'
SELECT point, SUM(edits) FROM edits WHERE point LIKE '18,%' GROUP BY 1 ORDER BY 1
