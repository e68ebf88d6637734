ls
# ---
cat settings.json
# ---
head -n 20 app.log
# ---
wc -l < app.log
# ---
sed -i 's/WARN/ERROR/' settings.json && cat settings.json
# ---
mkdir out && grep "$(cut -d'"' -f4 settings.json)" app.log > out/errors.log
# ---
cut -d' ' -f4 out/errors.log | sort | uniq -c
# ---
awk -F= '{ total += $2 } END { print total }' out/errors.log > out/total
# ---
echo "$(wc -l < out/errors.log) errors, $(cat out/total) ms" > answer.txt
# ---
cat answer.txt
