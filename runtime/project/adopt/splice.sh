# The marks let each run replace what the last one inserted.
if grep -qs '^# END of the base list' TARGET; then
    sed -i '/^# BEGIN the base list/,/^# END of the base list/d' TARGET
fi
sed -i '1s/$/\n\n# END of the base list/' TARGET
SPLICE
sed -i '1a # BEGIN the base list' TARGET
